--TEST--
Output buffers belong to the coroutine that starts them
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

ob_start();
echo 'main, ';
$render = fn($name) => spawn(function () use ($name) {
    $level = ob_get_level();
    ob_start();
    echo "$name starts at level $level, ";
    suspend();
    echo "$name ends";
    return ob_get_clean();
});
[$a, $b] = [$render('a'), $render('b')];
spawn(fn() => print "past main's buffer\n");
$pages = [await($a), await($b)];
echo 'level ', ob_get_level();
show('buffers', ob_get_clean(), ...$pages);

await(spawn(function () {
    ob_start(fn($text) => strtoupper($text));
    ob_start();
    echo "left open\n";
}));
$cancelled = spawn(function () {
    ob_start();
    echo "left open by a cancellation\n";
    delay(60000);
});
suspend();
$cancelled->cancel();
suspend();
show('levels', ob_get_level(), await(spawn(ob_get_level(...))));
?>
--EXPECT--
past main's buffer
buffers: "main, level 1" "a starts at level 0, a ends" "b starts at level 0, b ends"
LEFT OPEN
left open by a cancellation
levels: 0 0
