--TEST--
The Laravel example runs nested transactions at once over one pool, and a failed one rolls back alone
--EXTENSIONS--
mbstring
pdo_pgsql
--FILE--
<?php
require __DIR__ . '/examples.inc';
require __DIR__ . '/../drivers/drivers.inc';

[$dsn, $pdo] = create_schema("CREATE TABLE members (id serial, name text UNIQUE CHECK (name <> 'c'));
    CREATE TABLE audit (event text, client text DEFAULT current_setting('application_name'))");

$pdo->exec('BEGIN; LOCK members');
// For a PHP that is not Debian's, and is newer than Debian's Laravel.
$settings = ['include_path=/usr/share/php', 'error_reporting=' . (E_ALL & ~E_DEPRECATED)];
$example = start_example('laravel-connections', range('a', 'j'), ['DATABASE_DSN' => $dsn], $settings);
wait_for_blocked($pdo, 4);
$pdo->exec('COMMIT');
show('status', $example->wait());

$column = fn($sql) => $pdo->query($sql)->fetchAll(PDO::FETCH_COLUMN);
preg_match_all('/^\w is member \d+$/m', $example->output(), $reported);
$stored = $column("SELECT name || ' is member ' || id FROM members ORDER BY name");
show('each got its own id', count($stored), $reported[0] === $stored);
echo implode(preg_grep('/ failed: /', explode("\n", $example->output()))), "\n";
show('audit', implode($column('SELECT right(event, 1) FROM audit ORDER BY 1')));
show('setting', $column('SELECT DISTINCT client FROM audit'));
?>
--EXPECTF--
status: 1
each got its own id: 9 true
c failed: SQLSTATE[23514]: Check violation: %s
audit: "abdefghij"
setting: ["enrolment"]
