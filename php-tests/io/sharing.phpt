--TEST--
A second reader is refused, and closing a stream wakes its waiter, which sees nothing of the next stream
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

$shared = 0;
check_each_call(function ($prepare) use (&$shared) {
    $call = $prepare(STALLED);
    if ($call->stream === null) {
        return;
    }
    $shared++;
    $start = now_ms();
    $waiter = begin(fn() => @($call->run)());
    fclose($call->stream);
    // One of these takes the closed stream's descriptor number.
    $successors = socket_pair();
    array_map(fn($end) => fwrite($end, "foreign\n"), $successors);
    if (($outcome = await($waiter)) !== false) {
        yield 'after a close, gave ' . describe($outcome);
    }
    if (now_ms() - $start > STALLED / 2) {
        yield 'slept through a close';
    }
    foreach ($successors as $end) {
        stream_set_blocking($end, false);
        if (fread($end, 100) !== "foreign\n") {
            yield 'touched the next stream';
        }
    }

    if ($call->reads) {
        $call = $prepare(SLOW);
        [$first, $second] = [spawn($call->run), spawn(outcome(...), $call->run)];
        if (!($outcome = await($second)) instanceof Async\InputOutputException) {
            yield 'the second reader got ' . describe($outcome);
        }
        if (($outcome = await($first)) !== $call->result) {
            yield 'the first reader got ' . describe($outcome);
        }
    }
});
echo "$shared on a shared stream\n";
?>
--EXPECTF--
4%d calls
9 on a shared stream
