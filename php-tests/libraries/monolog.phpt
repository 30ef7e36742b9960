--TEST--
Coroutines log through one Monolog logger whose handler waits
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Monolog'); ?>
--FILE--
<?php
use Monolog\Handler\{AbstractProcessingHandler, StreamHandler, TestHandler};
use Monolog\Logger;

use function Async\delay;

require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require __DIR__ . '/../support/sockets.inc';
require 'Monolog/autoload.php';

/** Waits for the peer to send each message back. */
class AcknowledgedHandler extends AbstractProcessingHandler
{
    public $messages = [];

    protected function write($record): void
    {
        [$near, $far] = socket_pair();
        Async\spawn(fn() => delay(10) ?? fwrite($far, fgets($far)));
        fwrite($near, "$record[message]\n");
        $this->messages[] = trim(fgets($near));
    }
}

scenario('ten records, and no loop warning', function () {
    $logger = new Logger('app', [$handler = new AcknowledgedHandler()]);
    await_each(start_many(10, fn($n) => $logger->info("record $n")));
    sort($handler->messages);
    same(array_map(fn($n) => "record $n", range(0, 9)), $handler->messages);
});

scenario('a real loop is still stopped', function () {
    $logger = new Logger('app', [$handler = new TestHandler()]);
    $logger->pushProcessor(fn($record) => [delay(1), $logger->info('again'), $record][2]);
    same([null, null], await_each(start_many(2, fn() => $logger->info('first'))));
    check($handler->hasWarningThatContains('infinite logging loop'), 'the warning');
});

scenario('long lines to a full socket stay whole', function () {
    [$near, $far] = socket_pair();
    $logger = new Logger('app', [new StreamHandler($near)]);
    $writers = start_many(5, fn($n) => $logger->info(str_repeat($n, 300_000)));
    foreach (range(0, 4) as $n) {
        same(true, str_contains(fgets($far), str_repeat($n, 300_000)));
    }
    same(array_fill(0, 5, null), await_each($writers));
});
?>
--EXPECT--
ten records, and no loop warning
a real loop is still stopped
long lines to a full socket stay whole
