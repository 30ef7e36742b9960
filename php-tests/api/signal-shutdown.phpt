--TEST--
SIGTERM promptly ends waits on every class, and kills again once nobody watches it
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

$setup = <<<'PHP'
    use Async\{Channel, Future, FutureState, Pool, Signal, TaskGroup};
    [$scope, $channel, $state, $pool, $group] = [new Scope(), new Channel(), new FutureState(), new Pool(fn() => 1, max: 1), new TaskGroup()];
    $pool->acquire();
    $waits = [$channel->recv(...), (new Future($state))->await(...), $pool->acquire(...), fn() => [...$group], fn() => delay(60000)];
    foreach ($waits as $index => $wait) {
        $scope->spawn(function () use ($index, $wait) { try { $wait(); } finally { echo "finally $index, "; } });
    }
    suspend();
    function send_sigterm() { $GLOBALS['sender'] = proc_open('sleep 0.05; kill -TERM ' . getmypid(), [], $pipes); }
    PHP;
run_php($setup . <<<'PHP'
    pcntl_async_signals(true);
    pcntl_signal(SIGTERM, fn() => $scope->cancel());
    send_sigterm();
    $scope->awaitCompletion();
    PHP);
run_php($setup . <<<'PHP'
    $stop = Async\signal(Signal::SIGTERM);
    send_sigterm();
    $stop->await();
    $scope->cancel();
    PHP);
run_php(<<<'PHP'
    $unfinished = Async\signal(Async\Signal::SIGTERM, timeout(60000))->ignore();
    PHP);
run_php(<<<'PHP'
    Async\signal(Async\Signal::SIGTERM)->ignore();
    posix_kill(getmypid(), SIGTERM);
    delay(1000);
    echo "survived\n";
    PHP);
?>
--EXPECT--
finally 0, finally 1, finally 2, finally 3, finally 4, status 0
finally 0, finally 1, finally 2, finally 3, finally 4, status 0
status 0
status 15
