--TEST--
Look-ups climb the scopes up to a root, and the local forms do not
--FILE--
<?php
use Async\Scope;
use function Async\{await, current_context, request_context, root_context, spawn};

require_once __DIR__ . '/../support/report.inc';

root_context()->set('app', 'global');
show('main', current_context() === root_context(), request_context());

$parent = Scope::inherit();
$middle = Scope::inherit($parent);
$child = Scope::inherit($middle);
await($parent->spawn(fn() => current_context()->set('user', 'parent')));
await($child->spawn(function () {
    $context = current_context();
    show('climbs', $context->get('user'), $context->find('app'), $context->hasLocal('user'), $context->findLocal('app'));
    show('shadows', $context->set('user', 'child')->get('user'), $context->unset('user')->unset('user')->get('user'));
    show('shared in the scope', await(spawn(current_context(...))) === $context);
}));
await($middle->spawn(fn() => current_context()->set('user', 'middle')));
show('a context made later is seen', await($child->spawn(fn() => current_context()->get('user'))));

$detached = new Scope();
await($detached->spawn(fn() => show('detached', current_context()->find('app'), root_context()->get('app'))));

$kept = await($child->spawn(current_context(...)))->set('own', 'still here');
unset($child, $middle, $parent);
show('outlives its scope', $kept->get('own'), $kept->has('absent'));
?>
--EXPECT--
main: true null
climbs: "parent" "global" false null
shadows: "child" "parent"
shared in the scope: true
a context made later is seen: "middle"
detached: null "global"
outlives its scope: "still here" false
