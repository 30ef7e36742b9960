--TEST--
stream_select() takes pipes and TLS streams with descriptors above 1023
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

$filler = array_map(fn() => fopen('/dev/null', 'r'), range(1, 1100));
await(spawn(function () {
    $streams = ['pipe' => slow_pipe(SLOW), 'silent' => connect_tls(), 'tls' => tell(connect_tls(), 'say ' . BRIEF . ' one\ntwo\n')];
    // A session ticket makes a fresh TLS stream readable.
    fgets(tell($streams['silent'], 'say 0 \n'));
    for ($lines = [], $none = null; count($lines) < 3;) {
        $ready = $streams;
        stream_select($ready, $none, $none, 30);
        foreach ($ready as $name => $stream) {
            $lines[] = "$name " . trim(fgets($stream));
            if ($name === 'pipe') {
                unset($streams['pipe']);
            }
        }
    }
    sort($lines);
    show('read', $lines);
}));
?>
--EXPECT--
read: ["pipe done","tls one","tls two"]
