--TEST--
CompositeException collects throwables of every root
--FILE--
<?php
use Async\CompositeException;

require_once __DIR__ . '/../support/report.inc';

$composite = new CompositeException('several');
show('empty', $composite->getExceptions());
$composite->addException(new Error('one'));
$before = $composite->getExceptions();
$composite->addException(new Cancellation('two'));
show('added', ...$composite->getExceptions());
show('an earlier list is unchanged', count($before));
show('serialized', ...unserialize(serialize($composite))->getExceptions());
attempt('not throwable', fn() => $composite->addException('text'));
show('final', (new ReflectionClass($composite))->isFinal());
?>
--EXPECT--
empty: []
added: Error(one) Cancellation(two)
an earlier list is unchanged: 1
serialized: Error(one) Cancellation(two)
not throwable: TypeError(Async\CompositeException::addException(): Argument #1 ($exception) must be of type Throwable, string given)
final: true
