--TEST--
Coroutines that each open a file exclude each other with flock()
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/calls.inc';

file_put_contents($path = new_path(), '0');
$increment = function () use ($path) {
    flock($file = fopen($path, 'r+'), LOCK_EX);
    $count = (int) fread($file, 10);
    delay(1);
    rewind($file);
    fwrite($file, (string) ($count + 1));
};
array_map(await(...), array_map(fn() => spawn($increment), range(1, 20)));
show('count', file_get_contents($path));

flock($held = fopen($path, 'r'), LOCK_EX);
$waiter = begin(fn() => file_put_contents($path, 'lost', LOCK_EX));
$waiter->cancel();
show('cancelled write', outcome(fn() => await($waiter))::class, file_get_contents($path));
fclose($held);
show('free again', flock(fopen($path, 'r'), LOCK_EX | LOCK_NB));
?>
--EXPECT--
count: "20"
cancelled write: "Async\\AsyncCancellation" "20"
free again: true
