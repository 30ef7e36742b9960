--TEST--
Manual: an uncaught error rises to the scope
--FILE--
<?php
$scope = new Async\Scope();
$scope->spawn(function () {
    throw new Exception("Error in the coroutine!");
});

try {
    $scope->awaitCompletion();
} catch (Exception $e) {
    echo "Error rose to the scope: " . $e->getMessage() . "\n";
}
?>
--EXPECT--
Error rose to the scope: Error in the coroutine!
