--TEST--
Cycles through coroutines, scopes, contexts, timeouts and their exceptions are collected
--INI--
zend.exception_ignore_args=0
--FILE--
<?php
use Async\{AsyncCancellation, CompositeException, Scope};
use function Async\{await, current_context, delay, spawn, suspend, timeout};

$links = [
    'result' => fn($box) => await($box->link = spawn(fn() => $box)),
    'exception' => function ($box) {
        $box->link = spawn(fn($argument) => throw new Exception(), $box);
        suspend();
        $box->link->getException();
    },
    'cancellation' => function ($box) {
        ($box->link = spawn(fn() => 1))->cancel(new AsyncCancellation());
        suspend();
    },
    'own context' => function ($box) {
        ($box->link = spawn(fn() => 1))->getContext()->set('key', $box)->set($box, 1);
        await($box->link);
    },
    'exception handler' => fn($box) => ($box->link = new Scope())->setExceptionHandler(fn() => $box),
    'child handler' => fn($box) => ($box->link = Scope::inherit())->setChildScopeExceptionHandler(fn() => $box),
    'finally of a scope' => fn($box) => ($box->link = new Scope())->finally(fn() => $box),
    'context of a scope' => fn($box) => await(($box->link = new Scope())->spawn(fn() => current_context()->set('key', $box))),
    'parent scope' => function ($box) {
        $box->link = [$parent = new Scope(), Scope::inherit($parent)];
        $parent->setExceptionHandler(fn() => $box);
    },
    'timeout' => fn($box) => ($box->link = timeout(60000))->cancel(new AsyncCancellation()),
    'composite' => fn($box) => ($box->link = new CompositeException())->addException(new Exception()),
];
foreach ($links as $name => $link) {
    $weak = WeakReference::create($box = new stdClass());
    $link($box);
    unset($box);
    gc_collect_cycles();
    delay(1);
    gc_collect_cycles();
    echo $name, $weak->get() ? " leaks\n" : " collected\n";
}
?>
--EXPECT--
result collected
exception collected
cancellation collected
own context collected
exception handler collected
child handler collected
finally of a scope collected
context of a scope collected
parent scope collected
timeout collected
composite collected
