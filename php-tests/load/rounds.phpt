--TEST--
Rounds of curl calls with callbacks, long timeouts, cycles, failures and cancellations leave nothing behind
--EXTENSIONS--
curl
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip measures memory'); ?>
--FILE--
<?php
require __DIR__ . '/rounds.inc';

$allowed = ['heap' => 30_000, 'footprint' => 500_000, 'descriptors' => 0, 'mappings' => 2];
foreach (measure_rounds(5000) as $name => $growth) {
    echo "$name: ", $growth <= $allowed[$name] ? 'flat' : "grew by $growth", "\n";
}
?>
--EXPECT--
heap: flat
footprint: flat
descriptors: flat
mappings: flat
