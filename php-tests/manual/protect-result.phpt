--TEST--
Manual: protect() returns the closure's result
--FILE--
<?php
use function Async\{delay, protect};

require_once __DIR__ . '/../support/stand_ins.inc';

function computeExpensiveResult()
{
    delay(1);
    return 42;
}

[$cache, $key] = [new Database(), 'answer'];
$cached = protect(function () use ($cache, $key) {
    $value = computeExpensiveResult();
    $cache->set($key, $value);
    return $value;
});
var_dump($cached);
?>
--EXPECT--
db: set answer, 42
int(42)
