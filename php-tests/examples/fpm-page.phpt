--TEST--
The example page asks a database and two services at once, and does without a service that fails
--EXTENSIONS--
curl
pdo_pgsql
--FILE--
<?php
require __DIR__ . '/examples.inc';
require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/../servers/servers.inc';
require __DIR__ . '/../support/http.inc';

[$dsn, $pdo] = create_schema("CREATE TABLE products (id integer, name text);
    INSERT INTO products VALUES (1, 'kettle'), (2, 'toaster'), (3, 'whisk')");
$waiting = 0;
$gate = new Async\FutureState();
$opened = new Async\Future($gate);
$answer = function ($json) use (&$waiting, $opened) {
    $waiting++;
    $opened->await();
    return $json;
};
$stock = new HttpServer(fn($path) => $path === '/2' ? null : $answer('12'));
$reviews = new HttpServer(fn($path) => $path === '/3' ? Async\delay(60_000) : $answer('["good"]'));

$class = fpm_binary() ? FpmServer::class : BuiltInServer::class;
$server = new $class([], ['DATABASE_DSN' => $dsn, 'STOCK_URL' => $stock->url, 'REVIEWS_URL' => $reviews->url]);
$server->publish(example_path('fpm-page'));
$visit = function ($product) use ($server) {
    echo implode(' ', $server->get('fpm-page', "product=$product")), "\n", $server->takeLog();
};

// Nobody answers until all three have been asked.
$pdo->exec('BEGIN; LOCK products');
$first = Async\spawn($visit, 1);
wait_for_blocked($pdo, 1);
wait_until(function () use (&$waiting) { return $waiting === 2; }, fn() => 'the services were not both asked');
$pdo->exec('COMMIT');
$gate->complete(null);
Async\await($first);

array_map($visit, [2, 3, 4, 'x']);
$pdo->exec('DROP TABLE products');
$visit(1);
$stock->stop();
$reviews->stop();
?>
--EXPECTF--
200 {"name":"kettle","stock":12,"reviews":["good"]}
200 {"name":"toaster","stock":null,"reviews":["good"]}
No stock: http://127.0.0.1:%d/2: %s 404%S
200 {"name":"whisk","stock":12,"reviews":null}
No reviews: too slow
404 {"error":"no such product"}
400 {"error":"product must be an integer"}
503 {"error":"the database is unavailable"}
No name: SQLSTATE[42P01]: %a
