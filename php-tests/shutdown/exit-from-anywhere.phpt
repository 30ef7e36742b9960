--TEST--
exit() cancels the others and keeps its status, wherever it is called
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay, protect, spawn, suspend};

require_once __DIR__ . '/../support/child.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

$waiter = 'spawn(function () { try { delay(60000); } finally { echo "cleanup, "; } }); suspend();';
$exits = [
    'main' => 'exit(3);',
    'main, zero' => 'exit(0);',
    'with text' => 'spawn(fn() => exit("bye, "));',
    'unstarted work' => 'spawn(fn() => print "never"); exit(3);',
    'awaited' => 'await(spawn(fn() => exit(3))); echo "never";',
    'protected' => 'spawn(fn() => protect(fn() => exit(3)));',
    'fiber' => 'spawn(fn() => (new Fiber(fn() => exit(3)))->start());',
    'generator' => 'spawn(fn() => [...(fn() => yield exit(3))()]);',
    'destructor' => 'spawn(function () { new OnDestruct(fn() => exit(3)); });',
    'destructor of an argument' => 'spawn(fn() => 1, new OnDestruct(fn() => exit(3)));',
    'finally handler' => 'spawn(fn() => 1)->finally(fn() => exit(3));',
    'scope handler' => '$s = new Scope(); $s->setExceptionHandler(fn() => exit(3)); $s->spawn(fn() => throw new Error());',
];
foreach ($exits as $where => $code) {
    echo "$where: ";
    run_php($waiter . $code);
}
echo 'shutdown function: ';
run_php("register_shutdown_function(function () { $waiter exit(3); });");
echo 'late destructor: ';
run_php("\$global = new OnDestruct(function () { $waiter exit(3); });");
?>
--EXPECT--
main: cleanup, status 3
main, zero: cleanup, status 0
with text: bye, cleanup, status 0
unstarted work: cleanup, status 3
awaited: cleanup, status 3
protected: cleanup, status 3
fiber: cleanup, status 3
generator: cleanup, status 3
destructor: cleanup, status 3
destructor of an argument: cleanup, status 3
finally handler: cleanup, status 3
scope handler: cleanup, status 3
shutdown function: cleanup, status 3
late destructor: cleanup, status 3
