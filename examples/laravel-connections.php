<?php

/**
 * Runs Laravel transactions at once: one for each name, which it adds to a table with a line in an audit log.
 * Laravel counts transaction depth on its connection object, so each coroutine gets its own, over one pooled PDO.
 *
 * Usage:       php laravel-connections.php NAME ...
 * Environment: DATABASE_DSN, and AUTOLOADER if Laravel is not Debian's php-illuminate-database
 * Tables:      members (id serial, name text UNIQUE), audit (event text)
 */

declare(strict_types=1);

use Async\Coroutine;
use Illuminate\Database\Connection;
use Illuminate\Database\PostgresConnection;

use function Async\await_all;
use function Async\coroutine_context;
use function Async\spawn;

require getenv('AUTOLOADER') ?: 'Illuminate/Database/autoload.php';

/** The calling coroutine's connection object. It is cheap to make, and goes with the coroutine. */
function database(PDO $pool): Connection
{
    $context = coroutine_context();
    if (!$context->has($pool)) {
        $context->set($pool, new PostgresConnection($pool));
    }
    return $context->get($pool);
}

function audit(PDO $pool, string $event): void
{
    // Inside the caller's transaction, this one is a savepoint.
    database($pool)->transaction(function (Connection $database) use ($event): void {
        $database->table('audit')->insert(['event' => $event]);
    });
}

function enrol(PDO $pool, string $name): int
{
    return database($pool)->transaction(function (Connection $database) use ($pool, $name): int {
        audit($pool, "enrolled $name");
        return $database->table('members')->insertGetId(['name' => $name]);
    });
}

$pool = new PDO(getenv('DATABASE_DSN') ?: 'pgsql:host=127.0.0.1;dbname=shop', options: [
    PDO::ATTR_POOL_ENABLED => true,
    PDO::ATTR_POOL_MAX => 4,
]);
// Sent before any other coroutine has used the pool, a setting reaches all of its connections.
database($pool)->unprepared("SET application_name = 'enrolment'");

$names = array_slice($argv, 1);
[$ids, $errors] = await_all(array_map(fn(string $name): Coroutine => spawn(enrol(...), $pool, $name), $names));
foreach ($names as $index => $name) {
    echo $name, isset($errors[$index]) ? " failed: {$errors[$index]->getMessage()}" : " is member $ids[$index]", "\n";
}
exit($errors ? 1 : 0);
