--TEST--
A destructor writes to a socket and reads the reply: by unset, by the collector and at shutdown
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    // The peer is another process, since nothing else in this one runs during a collection.
    $echo = proc_open(['cat'], [['socket'], ['redirect', 0]], $pipes);
    [$ours] = $pipes;
    $talker = fn($word) => new OnDestruct(function () use ($ours, $word) {
        fwrite($ours, "$word\n");
        echo fgets($ours);
    });
    $exercise = function ($where) use ($talker) {
        $object = $talker("unset in $where");
        unset($object);
        foreach (['collector', 'collector again'] as $word) {
            $cycle = $talker("$word in $where");
            $cycle->link = $cycle;
            unset($cycle);
            gc_collect_cycles() || print "nothing collected\n";
        }
    };
    await(spawn($exercise, 'a coroutine'));
    $exercise('main');
    $last = $talker('shutdown');
    PHP);
?>
--EXPECT--
unset in a coroutine
collector in a coroutine
collector again in a coroutine
unset in main
collector in main
collector again in main
shutdown
status 0
