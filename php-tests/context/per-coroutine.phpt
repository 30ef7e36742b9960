--TEST--
A coroutine's own context has no parent and is not inherited
--FILE--
<?php
use function Async\{await, coroutine_context, current_coroutine, root_context, spawn};

require_once __DIR__ . '/../support/report.inc';

root_context()->set('app', 1);
coroutine_context()->set('who', 'main');
$coroutine = spawn(function () {
    $own = coroutine_context();
    show('inside', $own === current_coroutine()->getContext(), $own->get('given'), $own->has('who'), $own->has('app'));
    $own->set('who', 'child');
});
$coroutine->getContext()->set('given', 'from outside');
await($coroutine);
show('main', coroutine_context()->get('who'));
?>
--EXPECT--
inside: true "from outside" false false
main: "main"
