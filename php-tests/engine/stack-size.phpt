--TEST--
A coroutine's stack follows fiber.stack_size
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

$recurse = 'function down($n) { return $n ? array_map("down", [$n - 1])[0] + 1 : (int) suspend(); }';
run_php($recurse . 'show("default", await(spawn("down", 1500)));');
run_php($recurse . 'show("large", await(spawn("down", 20000)));', ['fiber.stack_size' => '64M']);
run_php($recurse . 'await(spawn("down", 1)); ini_set("fiber.stack_size", "64M"); show("raised later", await(spawn("down", 20000)));');
run_php('attempt("tiny", fn() => await(spawn(fn() => "runs or is refused")));', ['fiber.stack_size' => '1']);
run_php('attempt("huge", fn() => await(spawn(fn() => 1)));', ['fiber.stack_size' => '1000000G']);
?>
--EXPECTF--
default: 1500
status 0
large: 20000
status 0
raised later: 20000
status 0
tiny: %r("runs or is refused"|.*fiber\.stack_size[^\n]*)%r
status 0
huge: Async\AsyncException(%sfiber.stack_size%S)
status 0
