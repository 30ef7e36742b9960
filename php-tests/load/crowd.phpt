--TEST--
A crowd of waiting coroutines takes at most 7 KB each, and the memory goes back to the system
--INI--
memory_limit=-1
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip measures memory'); ?>
--FILE--
<?php
require __DIR__ . '/crowd.inc';

foreach (['first', 'again'] as $time) {
    [$each, $left] = measure_crowd(28_000);
    echo "$time: ", $each <= 7000 ? 'small' : "$each bytes each", ', ', $left < 16e6 ? 'returned' : "$left bytes left", "\n";
}
?>
--EXPECT--
first: small, returned
again: small, returned
