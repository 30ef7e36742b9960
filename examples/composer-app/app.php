<?php

/** Asks three slow warehouses at once. Run `composer install` first. */

declare(strict_types=1);

use App\Warehouse;

use function Async\await;
use function Async\spawn;

require __DIR__ . '/vendor/autoload.php';

$start = hrtime(true);
$counts = [];
foreach ([new Warehouse('Lisbon', 12), new Warehouse('Oslo', 7), new Warehouse('Turin', 23)] as $warehouse) {
    $counts[$warehouse->city] = spawn($warehouse->countStock(...));
}
foreach ($counts as $city => $count) {
    printf("%s has %d in stock.\n", $city, await($count));
}
printf("Three calls of 200 ms took %d ms.\n", (hrtime(true) - $start) / 1e6);
