--TEST--
Twenty STARTTLS upgrades overlap, and each ends as it does without the extension, whatever its neighbours do
--EXTENSIONS--
openssl
pcntl
--FILE--
<?php
require __DIR__ . '/../io/sandbox.inc';
require __DIR__ . '/suite.inc';

const PEERS = [
    'good' => ['server', []],
    'wrong host name' => ['server', ['peer_name' => 'other.test']],
    'unknown CA' => ['stranger', ['peer_name' => 'stranger.test']],
    'client certificate' => ['mutual', ['local_cert' => 'client.pem']],
    'plaintext' => ['plaintext', []],
];

function upgrade($kind, $ms)
{
    [$mode, $options] = PEERS[$kind];
    $warnings = [];
    set_error_handler(function ($level, $message) use (&$warnings) {
        $warnings[] = $message;
    });
    $stream = arrange("starttls $ms $mode", $options);
    $isSecure = start_tls($stream);
    $answer = $isSecure ? fgets(tell($stream, 'say 0 hello\n')) : null;
    restore_error_handler();
    return [$isSecure, $answer, $warnings];
}

$kinds = array_keys(PEERS);
if (!extension_loaded('true_async')) {
    exit(json_encode(array_map(fn($kind) => upgrade($kind, SLOW), $kinds)));
}
$command = implode(' ', array_map(escapeshellarg(...), [...PHP_COMMAND, __FILE__]));
$stock = json_decode(shell_exec("PHP_INI_SCAN_DIR=stock $command"));

[$took] = measure(function () use ($kinds, &$ours) {
    $ours = await_each(array_map(fn($n) => start(fn() => upgrade($kinds[$n % 5], 2 * SLOW)), range(0, 19)));
});
show('they overlap', $took < 20 * SLOW);
array_map(fn($n) => same($stock[$n % 5], $ours[$n]), range(0, 19));
foreach ($kinds as $n => $kind) {
    show($kind, $ours[$n][0], $ours[$n][1], $ours[$n][2] ? 'warns' : 'silent');
}
?>
--EXPECT--
they overlap: true
good: true "hello\n" "silent"
wrong host name: false null "warns"
unknown CA: false null "warns"
client certificate: true "hello\n" "silent"
plaintext: false null "warns"
