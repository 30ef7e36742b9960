--TEST--
Arguments that do not fit the callable fail the coroutine with PHP's errors
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';

function add(int $a, int $b) { return $a + $b; }
function &shared() { static $value = 1; return $value; }

attempt('too few', fn() => await(spawn('add', 1)));
attempt('wrong type', fn() => await(spawn('add', 1, [])));
attempt('unknown name', fn() => await(spawn('add', 1, z: 2)));
attempt('repeated', fn() => await(spawn('add', 1, a: 2)));
attempt('needs a calling frame', fn() => await(spawn('func_get_args')));

$coroutine = spawn('shared');
await($coroutine);
$reference = &shared();
$reference = 2;
show('a result is a value, not a reference', await($coroutine));
?>
--EXPECTF--
too few: ArgumentCountError(Too few arguments to function add(), 1 passed%s)
wrong type: TypeError(add(): Argument #2 ($b) must be of type int, array given%S)
unknown name: Error(Unknown named parameter $z)
repeated: Error(Named parameter $a overwrites previous argument)
needs a calling frame: Error(%sfunc_get_args()%s)
a result is a value, not a reference: 1
