<?php

/**
 * A web page that asks a database and two HTTP services at once. Serve it with FPM or `php -S`.
 *
 * Request:     /fpm-page.php?product=1
 * Environment: DATABASE_DSN, STOCK_URL, REVIEWS_URL
 * Table:       products (id integer, name text)
 */

declare(strict_types=1);

use Async\OperationCanceledException;
use Async\Scope;

use function Async\await_all;
use function Async\timeout;

const DEADLINE_MS = 1000;

function findName(int $product): ?string
{
    $pdo = new PDO(getenv('DATABASE_DSN') ?: 'pgsql:host=127.0.0.1;dbname=shop');
    $statement = $pdo->prepare('SELECT name FROM products WHERE id = ?');
    $statement->execute([$product]);
    return $statement->fetch()['name'] ?? null;
}

function fetchJson(string $url): mixed
{
    $curl = curl_init($url);
    curl_setopt_array($curl, [CURLOPT_RETURNTRANSFER => true, CURLOPT_FAILONERROR => true]);
    $body = curl_exec($curl);
    if ($body === false) {
        throw new RuntimeException("$url: " . curl_error($curl));
    }
    return json_decode($body, true, flags: JSON_THROW_ON_ERROR);
}

/** @param array<string, mixed> $body */
function respond(int $status, array $body): never
{
    http_response_code($status);
    header('Content-Type: application/json');
    exit(json_encode($body, JSON_THROW_ON_ERROR));
}

$product = filter_var($_GET['product'] ?? null, FILTER_VALIDATE_INT);
if ($product === false) {
    respond(400, ['error' => 'product must be an integer']);
}

$scope = new Scope();
$calls = [
    'name' => $scope->spawn(findName(...), $product),
    'stock' => $scope->spawn(fetchJson(...), (getenv('STOCK_URL') ?: 'http://127.0.0.1:8081') . "/$product"),
    'reviews' => $scope->spawn(fetchJson(...), (getenv('REVIEWS_URL') ?: 'http://127.0.0.1:8082') . "/$product"),
];
try {
    await_all($calls, timeout(DEADLINE_MS));
} catch (OperationCanceledException) {
    // A timeout ends only the wait, so stop the calls that are still running.
    $scope->cancel();
    $scope->awaitAfterCancellation();
}

// The page can do without a service, but not without the database.
$page = [];
foreach ($calls as $part => $call) {
    $page[$part] = $call->getResult();
    if ($call->getException() !== null) {
        error_log("No $part: " . ($call->isCancelled() ? 'too slow' : $call->getException()->getMessage()));
    }
}
match (true) {
    $calls['name']->getException() !== null => respond(503, ['error' => 'the database is unavailable']),
    $page['name'] === null => respond(404, ['error' => 'no such product']),
    default => respond(200, $page),
};
