--TEST--
An asynchronous signal handler runs promptly while all coroutines wait
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
use function Async\{delay, graceful_shutdown, spawn};

require_once __DIR__ . '/../support/child.inc';

$setup = <<<'PHP'
    pcntl_async_signals(true);
    $scope = new Scope();
    [$a, $b] = socket_pair();
    $scope->spawn(function () { try { delay(60000); } finally { echo "sleeper's finally\n"; } });
    $scope->spawn(function () use ($a) { try { fread($a, 1); } finally { echo "reader's finally\n"; } });
    suspend();
    function on_sigterm($handler) {
        pcntl_signal(SIGTERM, $handler);
        $GLOBALS['sender'] = proc_open('sleep 0.05; kill -TERM ' . getmypid(), [], $pipes);
    }
    PHP;
run_php($setup . 'on_sigterm(fn() => $scope->cancel()); $scope->awaitCompletion();');
run_php($setup . 'on_sigterm(fn() => $scope->cancel());');
run_php($setup . 'on_sigterm(fn() => exit(5)); delay(60000);');
run_php($setup . 'on_sigterm(fn() => graceful_shutdown());');
run_php($setup . 'on_sigterm(fn() => spawn(fn() => $scope->cancel()));');
run_php($setup . 'on_sigterm(fn() => throw new Exception("from the handler")); delay(60000);');
?>
--EXPECT--
sleeper's finally
reader's finally
status 0
sleeper's finally
reader's finally
status 0
sleeper's finally
reader's finally
status 5
sleeper's finally
reader's finally
status 0
sleeper's finally
reader's finally
status 0
sleeper's finally
reader's finally
Fatal error: Uncaught Exception: from the handler
status 255
