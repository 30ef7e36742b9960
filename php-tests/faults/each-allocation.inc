<?php
// Runs a program once for each of its allocations, in a fork in which that allocation reaches memory_limit.

use Async\{Channel, Future, FutureState, Pool, Scope, TaskGroup};

use function Async\{await_all_or_fail, delay, protect, spawn, suspend, timeout};

function program()
{
    [$scope, $channel, $state] = [new Scope(), new Channel(1), new FutureState()];
    [$near, $far] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_STREAM, 0);
    $pool = new Pool(fn() => new stdClass(), max: 1);
    $scope->spawn(function () {
        try {
            delay(60000);
        } finally {
            protect(suspend(...));
        }
    });
    $group = new TaskGroup(2);
    $group->spawn(fn() => $channel->send(fgets($near)));
    $group->spawn(fn() => $state->complete($channel->recv(timeout(60000))));
    $group->spawn(fn() => $pool->release($pool->acquire()));
    $writer = spawn(function () use ($far) {
        (new Fiber(suspend(...)))->start();
        Async\current_context()->set('text', "line\n");
        fwrite($far, Async\current_context()->get('text'));
    });
    [$line] = await_all_or_fail([(new Future($state))->map(trim(...)), $group->all(), $writer]);
    $scope->cancel();
    $scope->awaitAfterCancellation();
    return $line;
}

$log = tempnam(sys_get_temp_dir(), 'async');
ini_set('error_log', $log);
for ($number = 1; $number < 5000; $number++) {
    file_put_contents($log, '');
    if (pcntl_fork() === 0) {
        pcntl_alarm(5);
        register_shutdown_function(fn() => error_log('shutdown function'));
        fail_allocation($number);
        $line = program();
        fail_allocation(0);
        exit($line === 'line' ? 0 : 1);
    }
    pcntl_wait($status);
    $logged = preg_replace(['/^\[.*?\] /m', '/ of \d+ bytes exhausted.*/'], '', file_get_contents($log));
    if ($status === 0 && $logged === "shutdown function\n") {
        echo $number > 100 ? 'completed' : 'completed too soon', " with $number\n";
        break;
    }
    // A PHP that delays the fatal error lets the runtime refuse a stack first.
    $logged = preg_replace('/PHP Fatal error:  Uncaught .* memory_limit (?s:.*)  thrown in .*\n/', '', $logged);
    if ($status !== 255 << 8 || $logged !== "PHP Fatal error:  Allowed memory size\nshutdown function\n") {
        echo "allocation $number: wait status $status\n", file_get_contents($log);
    }
}
unlink($log);
