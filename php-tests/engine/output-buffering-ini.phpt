--TEST--
The buffer that output_buffering starts is shared, so output keeps its order
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    echo "1\n";
    await(spawn(function () {
        echo "2\n";
        ob_start();
        echo "4\n";
        await(spawn(fn() => print "3\n"));
    }));
    ob_start();
    echo "6\n";
    await(spawn(fn() => print "5\n"));
    ob_end_flush();
    fwrite(STDOUT, "0\n");
    spawn(fn() => print "7\n");
    PHP, ['output_buffering' => 4096]);
run_php(<<<'PHP'
    echo "1\n";
    spawn(function () { ob_start(); echo "4\n"; suspend(); suspend(); });
    await(spawn(function () { echo "2\n"; while (ob_get_level() && @ob_end_flush()); }));
    echo "3\n";
    PHP, ['output_buffering' => 4096]);
?>
--EXPECT--
0
1
2
3
4
5
6
7
status 0
1
2
3
4
status 0
