--TEST--
async.shutdown_timeout refuses what is not a number of seconds
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';

foreach (['soon', '-1', '2.5'] as $value) {
    show($value, @ini_set('async.shutdown_timeout', $value) !== false, ini_get('async.shutdown_timeout'));
}
?>
--EXPECT--
soon: false "30"
-1: false "30"
2.5: true "2.5"
