--TEST--
Results, warnings and timeouts equal those of a PHP without the extension
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/edge_cases.inc';

// With nobody else to run, a call may simply block.
$company = spawn(Async\delay(...), 3_600_000);
$cases = all_cases();
foreach (stock_transcripts(array_keys($cases)) as $name => $expected) {
    // A signal cuts short only a wait of the main script.
    $actual = str_ends_with($name, ' signal') ? transcript_of($cases[$name]) : await(spawn(transcript_of(...), $cases[$name]));
    if ($actual !== $expected) {
        echo "$name\n  without: $expected\n  with:    $actual\n";
    }
}
$company->cancel();
echo count($cases), " cases\n";
?>
--EXPECTF--
1%r\d\d%r cases
