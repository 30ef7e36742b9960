--TEST--
Manual: suspend(); the main code prints first, since spawn() only queues
--FILE--
<?php
use function Async\{spawn, suspend};

spawn(function () {
    echo "Before suspend\n";
    suspend();
    echo "After suspend\n";
});
echo "Main code\n";
?>
--EXPECT--
Main code
Before suspend
After suspend
