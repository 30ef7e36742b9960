--TEST--
Random programs neither crash, hang, leak nor lose anything
--EXTENSIONS--
pcntl
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip too slow under valgrind'); ?>
--FILE--
<?php
require_once __DIR__ . '/runner.inc';

echo Stress\run_seeds(1, 300), " failed\n";
?>
--EXPECT--
0 failed
