--TEST--
A context stores values under strings and object identities
--FILE--
<?php
use function Async\current_context;

require_once __DIR__ . '/../support/report.inc';

$context = current_context();
show('chains', $context->set('name', 'first')->set('nothing', null)->unset('absent') === $context);
attempt('overwrite', fn() => $context->set('name', 'second'));
show('replace', $context->get('name'), $context->set('name', 'second', replace: true)->get('name'));
show('null is a value', $context->has('nothing'), $context->hasLocal('nothing'), $context->get('nothing'));
show('absent', $context->has('absent'), $context->find('absent'), $context->findLocal('absent'));
attempt('get', fn() => $context->get('absent'));
attempt('getLocal', fn() => $context->getLocal(new stdClass()));
attempt('bad key', fn() => $context->set([], 1));

$key = new stdClass();
$context->set($key, 'by object')->set((string) spl_object_id($key), 'by digits')->set("a\0b", 'binary');
show('keys', $context->get($key), $context->has(new stdClass()), $context->get((string) spl_object_id($key)), $context->has('a'));
$weak = WeakReference::create($key);
unset($key);
show('holds its key', $weak->get());
$context->unset($weak->get());
show('releases it', $weak->get());
?>
--EXPECTF--
chains: true
overwrite: Async\AsyncException(Context key already exists and replace is false)
replace: "first" "second"
null is a value: true true null
absent: false null null
get: Async\ContextException(%sabsent%s)
getLocal: Async\ContextException(%s)
bad key: TypeError(Async\Context::set(): Argument #1 ($key) must be of type %s, array given)
keys: "by object" false "by digits" false
holds its key: stdClass
releases it: null
