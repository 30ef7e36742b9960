--TEST--
Reads and stream_select() work on descriptors above 1024
--SKIPIF--
<?php if ((int) shell_exec('ulimit -Hn') < 2048) die('skip needs 2048 descriptors'); ?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    $padding = array_map(fn() => fopen(__FILE__, 'r'), range(1, 1100));
    [$a, $b] = tcp_pair();
    $reader = spawn(function () use ($a) {
        [$read, $none] = [[$a], null];
        show('select', stream_select($read, $none, $none, 5), $read === [$a], fread($a, 1));
        show('poll', stream_select($read, $none, $none, 0));
        show('read', fread($a, 1));
    });
    suspend();
    show('above 1024', $reader->getAwaitingInfo()[0]['target'] > 1024);
    fwrite($b, 'x');
    delay(50);
    fwrite($b, 'y');
    PHP, [], '-Sn 2048');
?>
--EXPECT--
above 1024: true
select: 1 true "x"
poll: 0
read: "y"
status 0
