--TEST--
Whichever allocation of a small program reaches memory_limit, it ends with PHP's fatal error and its shutdown function
--EXTENSIONS--
pcntl
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
require_once __DIR__ . '/../support/files.inc';

$helper = compile_library(__DIR__ . '/failing_allocator.c', '-D_GNU_SOURCE $("${PHP_CONFIG:-php-config}" --includes)');

$command = [PHP_BINARY];
foreach (["extension=$helper", 'memory_limit=16M', 'display_errors=0', 'log_errors=1', 'fatal_error_backtraces=0'] as $setting) {
    array_push($command, '-d', $setting);
}
passthru(implode(' ', array_map(escapeshellarg(...), [...$command, __DIR__ . '/each-allocation.inc'])) . ' 2>&1');
?>
--EXPECTF--
completed with %d
