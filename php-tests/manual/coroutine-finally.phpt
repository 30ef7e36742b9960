--TEST--
Manual: finally runs when the coroutine is cancelled
--FILE--
<?php
use function Async\{spawn, suspend};

$path = tempnam(sys_get_temp_dir(), 'async');
file_put_contents($path, "one\ntwo\nthree\n");

function processLine($line)
{
    echo $line;
    $GLOBALS['seen'][] = $line;
}

$coro = spawn(function () use ($path) {
    $file = fopen($path, 'r');
    try {
        while ($line = fgets($file)) {
            processLine($line);
            suspend();
        }
    } finally {
        fclose($file);
        echo "File closed\n";
    }
});

for ($seen = []; count($seen) < 2;) {
    suspend();
}
$coro->cancel();
unlink($path);
?>
--EXPECT--
one
two
File closed
