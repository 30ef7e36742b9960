--TEST--
PHPUnit runs tests that spawn, and reports what fails in their coroutines
--EXTENSIONS--
dom
mbstring
simplexml
xmlwriter
--SKIPIF--
<?php is_file('/usr/bin/phpunit') or exit('skip needs PHPUnit'); ?>
--FILE--
<?php
require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
$directory = scratch_folder(['SpawningTest.php' => <<<'PHP'
    <?php
    use function Async\{await, await_all_or_fail, delay, spawn, timeout};

    class SpawningTest extends PHPUnit\Framework\TestCase
    {
        function testAssertsInCoroutines() {
            await_all_or_fail([spawn(fn() => delay(2) ?? $this->assertTrue(true)), spawn(fn() => $this->assertSame(1, 1))]);
        }
        function testExpectsAnException() {
            $this->expectException(DomainException::class);
            await(spawn(fn() => throw new DomainException()));
        }
        function testExpectsATimeout() {
            $this->expectException(Async\OperationCanceledException::class);
            await(spawn(fn() => delay(30)), timeout(1));
        }
        function testExpectsOutput() {
            $this->expectOutputString('from a coroutine');
            echo await(spawn(fn() => [ob_start(), print 'from a coroutine', delay(1), ob_get_clean()][3]));
        }
        function testUsesAMock() {
            $mock = $this->createMock(Countable::class);
            $mock->expects($this->exactly(2))->method('count')->willReturnCallback(fn() => delay(1) ?? 3);
            $this->assertSame([3, 3], await_all_or_fail([spawn(count(...), $mock), spawn(count(...), $mock)]));
        }
        /** @runInSeparateProcess */
        function testInAnotherProcess() { $this->assertSame(1, await(spawn(fn() => 1))); }
        function testFails() { await(spawn(fn() => $this->assertSame(1, 2))); }
        function testWarns() { await(spawn(fn() => trigger_error('careful', E_USER_WARNING))); }
        function testLetsATimeoutEscape() { await(spawn(fn() => delay(30)), timeout(1)); }
        function testRunsAfterThose() { $this->assertNull(delay(1)); }
    }
    PHP]);
require 'PHPUnit/Autoload.php';
// From version 10 on, a warning is no exception. It is listed among the events.
$listsWarnings = (int) PHPUnit\Runner\Version::series() >= 10;
$options = '--do-not-cache-result --log-junit log.xml' . ($listsWarnings ? ' --log-events-text events.txt' : '');
$php = PHP_BINARY . ' -d include_path=/usr/share/php -d error_reporting=' . error_reporting();
exec("cd $directory && $php /usr/bin/phpunit $options SpawningTest.php 2>&1", $lines, $status);
foreach (simplexml_load_file("$directory/log.xml")->xpath('//testcase') as $case) {
    $result = (string) (current($case->xpath('failure|error|warning'))['type'] ?? 'passed');
    $hasWarned = $listsWarnings
        ? $result === 'passed' && str_contains(file_get_contents("$directory/events.txt"), "Warning (SpawningTest::$case[name]")
        : $result === 'PHPUnit\Framework\Error\Warning';
    echo $case['name'], ': ', $hasWarned ? 'warned' : $result, "\n";
}
echo "status $status\n";

?>
--EXPECT--
testAssertsInCoroutines: passed
testExpectsAnException: passed
testExpectsATimeout: passed
testExpectsOutput: passed
testUsesAMock: passed
testInAnotherProcess: passed
testFails: PHPUnit\Framework\ExpectationFailedException
testWarns: warned
testLetsATimeoutEscape: Async\OperationCanceledException
testRunsAfterThose: passed
status 2
