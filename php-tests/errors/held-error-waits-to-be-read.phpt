--TEST--
A held coroutine's error disturbs nobody in the global scope, and reading it settles it
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    $awaited = spawn(fn() => throw new Exception('one'));
    $inspected = spawn(fn() => throw new Exception('two'));
    $unstarted = spawn(function () {
        delay(2);
        return 'unharmed';
    });
    show('other work', await($unstarted));
    try {
        await($awaited);
    } catch (Exception $first) {
        attempt('again', fn() => await($awaited));
    }
    show('read', $first === $awaited->getException(), $inspected->getException());
    PHP);
?>
--EXPECT--
other work: "unharmed"
again: Exception(one)
read: true Exception(two)
status 0
