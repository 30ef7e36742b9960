--TEST--
Runtime objects cannot be forged, cloned, serialized or given properties, but can be inspected
--FILE--
<?php
use Async\{AsyncCancellation, Scope};
use function Async\{await, current_context, spawn, timeout};

require_once __DIR__ . '/../support/report.inc';

foreach ([spawn(fn() => 1), timeout(1000), current_context(), new Scope()] as $object) {
    $class = $object::class;
    $actions = [
        'new' => fn() => new $class(),
        'reflection' => fn() => (new ReflectionClass($class))->newInstanceWithoutConstructor(),
        'clone' => fn() => clone $object,
        'serialize' => fn() => serialize($object),
        'unserialize' => fn() => unserialize(sprintf('O:%d:"%s":0:{}', strlen($class), $class)),
        'property' => fn() => $object->extra = 1,
        'inspect' => fn() => [print_r($object, true), var_export($object, true), json_encode($object), (array) $object],
    ];
    echo "$class allows:";
    foreach ($actions as $name => $action) {
        try {
            $action();
            echo " $name";
        } catch (Error | Exception) {
        }
    }
    echo "\n";
}
show('two scopes are equal', new Scope() == new Scope());
show('in_array() tells coroutines apart', in_array(spawn(fn() => 1), [spawn(fn() => 2)]));

$foreign = new class implements Async\Completable {
    public function cancel(?AsyncCancellation $cancellation = null): void {}
    public function isCompleted(): bool { return false; }
    public function isCancelled(): bool { return false; }
};
attempt('foreign', fn() => await($foreign));
attempt('foreign token', fn() => await(spawn(fn() => 1), $foreign));
?>
--EXPECTF--
Async\Coroutine allows: inspect
Async\Timeout allows: inspect
Async\Context allows: new inspect
Async\Scope allows: new inspect
two scopes are equal: false
in_array() tells coroutines apart: false
foreign: %s(%SCannot await %s)
foreign token: %s(%SCannot await %s)
