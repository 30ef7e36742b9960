--TEST--
pcov covers the lines that coroutines run
--SKIPIF--
<?php require __DIR__ . '/neighbours.inc'; skip_without('pcov'); ?>
--FILE--
<?php
require __DIR__ . '/neighbours.inc';

in_both_load_orders('pcov', CROWD . <<<'PHP'

    function work() {
        $a = delay(1);
        if ($a) {
            echo 'never';
        }
        return 1;
    }
    pcov\start();
    show('results', array_sum(crowd('work')));
    pcov\stop();
    show('lines', array_intersect_key(pcov\collect()[__FILE__], array_flip([5, 6, 7, 9])));
    for ($i = 0; $i < 1000; $i++) spawn(fn() => delay(60_000));
    await(spawn(fn() => exit(3)));
    PHP, ['pcov.enabled' => 1, 'pcov.directory' => sys_get_temp_dir()]);

?>
--EXPECT--
results: 1000
lines: {"5":1,"6":1,"7":-1,"9":1}
status 3
