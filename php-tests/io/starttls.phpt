--TEST--
Twenty STARTTLS upgrades overlap, each with the outcome and warnings that it has alone in plain PHP
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/edge_cases.inc';

$cases = edge_cases();
$expected = stock_transcripts(array_values(preg_grep('/^STARTTLS/', array_keys($cases))));
$names = array_merge(...array_fill(0, 4, array_keys($expected)));

$start = now_ms();
$upgrades = array_map(fn($name) => spawn(transcript_of(...), fn() => $cases[$name](SLOW)), $names);
foreach ($names as $index => $name) {
    if (($actual = await($upgrades[$index])) !== $expected[$name] || $index < count($expected)) {
        echo "$name: $actual\n";
    }
}
show('overlapped', now_ms() - $start < 10 * SLOW);
?>
--EXPECTF--
STARTTLS with a good certificate: "secret\n"
STARTTLS with a wrong host name: [2] %sdid not match expected %sother.test' false
STARTTLS with an unknown authority: [2] %scertificate verify failed false
STARTTLS with a client certificate: "secret\n"
STARTTLS with a plaintext peer: [2] %sSSL operation failed%s false
overlapped: true
