--TEST--
spawn() and iterate() run each kind of callable as call_user_func() does
--FILE--
<?php
use function Async\{await, iterate, spawn};

require __DIR__ . '/../support/report.inc';

class Base
{
    public $name = 'object';

    public function method($value) { return [$this->name, $value]; }
    public static function late($value) { return [static::class, $value]; }
    public function __invoke(...$all) { return $all; }
    public function __call($name, $arguments) { return [$name, $arguments]; }
}

final class Child extends Base
{
}

function named($value, $key = 'default', $third = new ArrayObject([3])) { return [$value, $key, $third[0]]; }

$locals = implode(array_map(fn($n) => "\$v$n = \$value; ", range(1, 20_000)));
$callables = [
    'named',
    [new Child(), 'method'],
    Child::late(...),
    new Child(),
    [new Child(), 'missing'],
    fn() => func_get_args(),
    fn(int $value) => $value,
    fn($a, $b, $c) => 'too few',
    fn(&$value) => $value,
    function &($value) { return $value; },
    function ($value) { static $calls = 0; return $calls++ < 0; },
    (fn() => $this->name)->bindTo(new Base()),
    fn($value) => throw new Exception("thrown $value"),
    fn($value) => yield $value,
    eval("return function (\$value) { $locals return \$v20000; };"),
    strrev(...),
];
set_error_handler(fn($level, $message) => throw new ErrorException($message));
$see = function ($call) {
    $outcome = outcome($call);
    return $outcome instanceof Throwable ? $outcome::class : ($outcome instanceof Generator ? [...$outcome] : $outcome);
};
$differences = 0;
foreach ($callables as $callable) {
    foreach ([[], ['12'], ['x' . PHP_VERSION]] as $arguments) {
        $expected = $see(fn() => array_map('call_user_func_array', [$callable], [$arguments])[0]);
        $actual = $see(fn() => await(spawn($callable, ...$arguments)));
        $expected === $actual or show('differs', $differences++, $expected, $actual);
    }
    $failure = fn($outcome) => is_string($outcome) && class_exists($outcome) ? $outcome : null;
    $expected = $failure($see(fn() => array_map($callable, ['12'], [0])[0]));
    $actual = $see(fn() => iterate(['12', '12'], $callable));
    $expected === $actual or show('iterate() differs', $differences++, $expected, $actual);
}
show('differences', $differences, count($callables));

iterate(['a' => new ArrayObject(), 7 => 2], fn() => show('surplus arguments', func_num_args(), func_get_arg(1)), 1);
$generator = await(spawn((fn($value) => yield [$this->name, $value])->bindTo(new Base()), 'kept'));
show('a generator outlives its coroutine', $generator->current());
?>
--EXPECT--
differences: 0 16
surplus arguments: 2 "a"
surplus arguments: 2 7
a generator outlives its coroutine: ["object","kept"]
