--TEST--
After a fatal error, a signal that comes during another's handler is handled while all coroutines still wait
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

$setup = <<<'PHP'
    pcntl_async_signals(true);
    register_shutdown_function(function () {
        $sleeper = spawn(fn() => delay(60_000));
        pcntl_signal(SIGUSR1, function () {
            echo "first handler\n";
            posix_kill(getmypid(), SIGUSR2);
        });
        pcntl_signal(SIGUSR2, function () use ($sleeper) {
            echo "second handler\n";
            $sleeper->cancel(new AsyncCancellation('signalled'));
        });
        $sender = proc_open('sleep 0.1; kill -USR1 ' . getmypid(), [], $pipes);
        attempt('sleeper', fn() => await($sleeper));
    });
    $fail = fn() => eval('class A {} class A {}');
    PHP;
run_php($setup . '$fail();');
run_php($setup . 'await(spawn($fail));');
?>
--EXPECTF--
Fatal error: Cannot %s class A%s
first handler
second handler
sleeper: Async\AsyncCancellation(signalled)
status 255
Fatal error: Cannot %s class A%s
first handler
second handler
sleeper: Async\AsyncCancellation(signalled)
status 255
