--TEST--
foreach over a cursor does not take another coroutine's reply
--EXTENSIONS--
pdo_pgsql
--FILE--
<?php
use function Async\{await, delay, spawn, timeout};

require_once __DIR__ . '/drivers.inc';

$pdo = new PDO('pgsql:host=127.0.0.1;user=postgres;port=' . getenv('TEST_POSTGRES_PORT'));
$rows = $pdo->prepare('SELECT generate_series(1, 3)', [PDO::ATTR_CURSOR => PDO::CURSOR_SCROLL]);
$rows->execute();
$other = spawn(fn() => $pdo->query("SELECT 'own', pg_sleep(0.1)")->fetchColumn());
foreach ($rows as [$row]) {
    echo $row, ' ';
    delay(10);
}
echo await($other, timeout(10_000));
?>
--EXPECT--
1 2 3 own
