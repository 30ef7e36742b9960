--TEST--
A \Cancellation survives serializing with its place, trace and cause
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';

class Stop extends Async\AsyncCancellation
{
    private $detail = 'default';
    public function detail($new = null) { return $this->detail = $new ?? $this->detail; }
}
function make($class) { return new $class('text', 5, new Cancellation('cause', 0, new Error('root'))); }

foreach (['Cancellation', 'Stop'] as $class) {
    $original = make($class);
    $copy = unserialize(serialize($original));
    show($class, $copy, $copy->getCode(), $copy->getPrevious(), $copy == $original, "$copy" === "$original");
}
$original->detail('changed');
show('own property', unserialize(serialize($original))->detail());
attempt('wrong type', fn() => unserialize('O:12:"Cancellation":1:{s:7:"' . "\0*\0" . 'line";s:1:"x";}'));
?>
--EXPECT--
Cancellation: Cancellation(text) 5 Cancellation(cause) true true
Stop: Stop(text) 5 Cancellation(cause) true true
own property: "changed"
wrong type: TypeError(Cannot assign string to property Cancellation::$line of type int)
