--TEST--
Reflection shows \Cancellation as a root with members of its own
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';

$class = new ReflectionClass(Cancellation::class);
show('root', $class->getParentClass(), $class->isSubclassOf('Error'), $class->implementsInterface('Throwable'));
$names = fn($members) => array_column($members, 'name');
$error = new ReflectionClass(Error::class);
show('missing methods', array_values(array_diff($names($error->getMethods()), $names($class->getMethods()))));
show('missing properties', array_values(array_diff($names($error->getProperties()), $names($class->getProperties()))));
show('declared by', array_values(array_unique(array_column([...$class->getMethods(), ...$class->getProperties()], 'class'))));
show('its description names Error', preg_match('/(extends|inherits) Error/', $class));

$object = $class->newInstance('text');
$class->getProperty('message')->setValue($object, 'changed');
attempt('method', fn() => $class->getMethod('getMessage')->invoke($object));
attempt('closure', fn() => $object->getMessage(...)());
attempt('trace', fn() => $error->getProperty('trace')->setValue($object, []) ?? $object->getTrace());
show('without the constructor', $class->newInstanceWithoutConstructor());
?>
--EXPECT--
root: false false true
missing methods: []
missing properties: ["string","trace","previous"]
declared by: ["Cancellation"]
its description names Error: 0
method: "changed"
closure: "changed"
trace: []
without the constructor: Cancellation()
