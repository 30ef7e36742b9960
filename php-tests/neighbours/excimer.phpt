--TEST--
Excimer samples the running coroutine, and its signals cut no wait short
--SKIPIF--
<?php require __DIR__ . '/neighbours.inc'; skip_without('excimer'); ?>
--FILE--
<?php
require __DIR__ . '/neighbours.inc';

in_both_load_orders('excimer', CROWD . <<<'PHP'
    function spin() { for ($end = hrtime(true) + 100_000; hrtime(true) < $end;); }
    $profiler = new ExcimerProfiler();
    $profiler->setPeriod(0.001);
    $profiler->start();
    crowd('spin');
    foreach ($profiler->getLog() as $entry) {
        $calls = array_intersect(array_column($entry->getTrace(), 'function'), ['spin', 'even', 'odd', 'crowd']);
        in_array('spin', $calls) && $stacks[implode(' ', $calls)] = true;
    }
    ksort($stacks);
    show('stacks', array_keys($stacks));

    [$near, $far] = socket_pair();
    spawn(fn() => delay(120) ?? fwrite($far, "line\n"));
    $start = hrtime(true);
    delay(30);
    show('waits', hrtime(true) - $start >= 30e6, await(spawn(fn() => time_nanosleep(0, 30_000_000))), fgets($near));

    $timer = new ExcimerTimer();
    $timer->setInterval(0.02);
    $timer->setCallback(fn() => throw new Exception('too long'));
    attempt('timer', fn() => await(spawn(function () use ($timer) { $timer->start(); while (true) spin(); })));
    // A tick that is on its way when the script ends would meet a mutex that Excimer has destroyed.
    $profiler->stop();
    delay(100);
    PHP, ['async.stall_warning_ms' => 5000]);

?>
--EXPECT--
stacks: ["spin even","spin odd"]
waits: true true "line\n"
timer: Exception(too long)
status 0
