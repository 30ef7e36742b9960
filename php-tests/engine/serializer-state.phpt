--TEST--
serialize() and unserialize() that wait do not share back-references
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

class Slow
{
    public function __construct(public $value) {}
    public function __serialize() { suspend(); return [$this->value]; }
    public function __unserialize($data) { suspend(); [$this->value] = $data; }
}
class Sleepy
{
    public function __sleep() { suspend(); return []; }
    public function __wakeup() { suspend(); }
}

$shared = new stdClass();
$graph = [$shared, new Slow($shared), new Sleepy(), $shared];
$text = serialize($graph);
$roundTrip = function () use ($graph, $text) {
    $copy = unserialize($text);
    return serialize($graph) === $text && $copy[0] === $copy[3] && $copy[1]->value === $copy[0];
};
$all = [spawn($roundTrip), spawn($roundTrip)];
for ($plain = []; !$all[1]->isCompleted(); suspend()) {
    $plain[serialize([$shared])] = true;
}
show('results', array_map(await(...), $all));
echo implode("\n", array_keys($plain));
?>
--EXPECT--
results: [true,true]
a:1:{i:0;O:8:"stdClass":0:{}}
