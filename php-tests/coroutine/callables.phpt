--TEST--
spawn() takes every kind of callable, with positional and named arguments
--FILE--
<?php
use function Async\{await, spawn, suspend};

class Greeter
{
    public function __invoke($a) { return "invoke $a"; }
    public function __call($name, $arguments) { suspend(); return "$name " . json_encode($arguments); }
    public static function __callStatic($name, $arguments) { return "static $name"; }
    public static function who() { return static::class; }
    private function secret() { return 'private'; }
    public function spawnSecret() { return spawn([$this, 'secret']); }
}
class Child extends Greeter
{
}

$all = [
    spawn('strtoupper', 'internal'),
    spawn('str_pad', 'x', pad_string: '-', length: 3),
    spawn(new Greeter(), 1),
    spawn([new Greeter(), 'first'], 1, key: 2),
    spawn([new Greeter(), 'second']),
    spawn('Greeter::missing'),
    spawn([Child::class, 'who']),
    (new Greeter())->spawnSecret(),
    spawn(fn($a, $b = 2, $c = 3, ...$rest) => json_encode([$a, $b, $c, $rest]), 1, c: 4, extra: 5),
    spawn(task: fn() => 'named task'),
    spawn(fn(...$many) => array_sum($many), ...range(1, 1000)),
    spawn('Async\await', spawn(fn() => 'our own function')),
];
foreach ($all as $coroutine) {
    echo await($coroutine), "\n";
}
$dropped = spawn([new Greeter(), 'neverRuns']);
$dropped->cancel();
?>
--EXPECT--
INTERNAL
x--
invoke 1
first {"0":1,"key":2}
second []
static missing
Child
private
[1,2,4,{"extra":5}]
named task
500500
our own function
