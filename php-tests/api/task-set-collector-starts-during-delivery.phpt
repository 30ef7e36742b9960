--TEST--
The collector may start at any step of a delivery
--FILE--
<?php
use function Async\{suspend};

class D { public $me; function __construct(public $set) { $this->me = $this; } function __destruct() { count($this->set); } }
// Moves the moment at which the collector starts by itself over each step of one delivery.
for ($slack = 0; $slack < 12; $slack++) {
    $set = new Async\TaskSet; $set->spawn(fn() => new stdClass); $set->close(); $set->awaitCompletion(); suspend();
    $keep = []; gc_collect_cycles(); new D($set);
    for ($n = gc_status()['threshold'] - gc_status()['roots'] - $slack; $n > 0; $n--) { $o = new stdClass; $keep[] = $o; unset($o); }
    foreach ($set as $r) {}
}
echo "done\n";
?>
--EXPECTF--
done
