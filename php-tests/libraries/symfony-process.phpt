--TEST--
Symfony Process runs overlap, and leave no zombies
--EXTENSIONS--
pcntl
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Symfony/Component/Process'); ?>
--FILE--
<?php
use Symfony\Component\Process\Exception\ProcessTimedOutException;
use Symfony\Component\Process\Process;

require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require 'Symfony/Component/Process/autoload.php';

function check_ten_runs($hasPty)
{
    [$took] = measure(function () use ($hasPty, &$outcomes) {
        $outcomes = await_each(start_many(10, function ($n) use ($hasPty) {
            $process = Process::fromShellCommandline('sleep 0.2; echo $WORD $PWD; exit 3', '/usr', ['WORD' => "x$n"]);
            return [$process->setPty($hasPty)->run(), trim($process->getOutput())];
        }));
    });
    same(array_map(fn($n) => [3, "x$n /usr"], range(0, 9)), $outcomes);
    check($took < slowed(1200), 'the time of one', $took);
    same(-1, pcntl_wait($status, WNOHANG));
}

// This starts a command that it does not wait for.
Process::isPtySupported();
pcntl_wait($status);

scenario('with pipes', fn() => check_ten_runs(false));
scenario('with a pty', fn() => check_ten_runs(true));
scenario('with a SIGCHLD handler', function () {
    pcntl_async_signals(true);
    pcntl_signal(SIGCHLD, function () use (&$signals) {
        $signals++;
    });
    check_ten_runs(false);
    check_ten_runs(true);
    check($signals > 0, 'signals', $signals);
});
scenario('input larger than a pipe', function () {
    $pass = fn($n) => (new Process(['cat'], input: str_repeat($n, 300_000)))->mustRun()->getOutput() === str_repeat($n, 300_000);
    same([true, true, true], await_each(start_many(3, $pass)));
});
scenario('its own timeout', function () {
    same(ProcessTimedOutException::class, outcome(fn() => (new Process(['sleep', '9'], timeout: 0.05))->run())::class);
});
scenario('a cancelled run ends its command', function () {
    ini_set('zend.exception_ignore_args', 1);
    cancel_while_waiting(fn() => (new Process(['sleep', '9']))->run());
    gc_collect_cycles();
    same(-1, pcntl_wait($status, WNOHANG));
});
?>
--EXPECT--
with pipes
with a pty
with a SIGCHLD handler
input larger than a pipe
its own timeout
a cancelled run ends its command
