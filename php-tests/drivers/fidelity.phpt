--TEST--
Every driver gives the results, warnings and errors that it gives without the extension, with good peers and bad
--FILE--
<?php
require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';
require __DIR__ . '/compare.inc';

$start = fn($name) => start_comparison($name, __DIR__ . '/transcript.inc', ['TEST_DRIVER' => $name]);
foreach (array_map($start, array_keys(drivers())) as $finish) {
    $finish();
}
echo "compared\n";
?>
--EXPECT--
compared
