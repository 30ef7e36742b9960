--TEST--
In a storm of signals, coroutines lose no data and their timers do not fire early
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
use Async\Signal;
use function Async\{await, await_all_or_fail, delay, signal, spawn};

[$handled, $spawned, $futures] = [0, 0, 0];
pcntl_async_signals(true);
pcntl_signal(SIGUSR1, function () use (&$handled, &$spawned) {
    $handled++;
    spawn(function () use (&$spawned) {
        $spawned++;
    });
}, restart_syscalls: false);

$target = getmypid();
if (($storm = pcntl_fork()) === 0) {
    while (posix_getppid() === $target && posix_kill($target, SIGUSR1)) {
        usleep(50);
    }
    exit;
}

[$near, $far] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
$data = random_bytes(4 << 20);
$results = await_all_or_fail([
    'written' => spawn(fn() => fwrite($near, $data) === strlen($data) && fclose($near)),
    'read' => spawn(fn() => stream_get_contents($far) === $data),
    'command' => spawn(fn() => shell_exec('sleep 0.1; echo done') === "done\n"),
    'timers' => spawn(function () {
        $start = hrtime(true);
        delay(100);
        usleep(100000);
        return hrtime(true) - $start >= 200e6;
    }),
    'futures' => spawn(function () use (&$futures) {
        while ($futures < 200 && signal(Signal::SIGUSR1)->await() === Signal::SIGUSR1) {
            $futures++;
        }
        return $futures === 200;
    }),
]);
posix_kill($storm, SIGKILL);
await(spawn(fn() => pcntl_waitpid($storm, $status)));
await(spawn(delay(...), 1));
echo json_encode($results), "\n";
var_dump($handled >= 100, $spawned === $handled);
?>
--EXPECT--
{"written":true,"read":true,"command":true,"timers":true,"futures":true}
bool(true)
bool(true)
