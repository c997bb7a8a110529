<?php
// Usage: php seed.php SITE. Writes the settings and the bookmarks, and keeps a copy of these for the judge.
require '/usr/share/shaarli/autoload.php';
require '/usr/share/shaarli/application/Utils.php';
require '/usr/share/shaarli/application/bookmark/LinkUtils.php';
require '/usr/share/shaarli/application/http/UrlUtils.php';

$site = $argv[1];
$resources = ['data_dir' => "$site/data", 'raintpl_tmp' => "$site/tmp/", 'thumbnails_cache' => "$site/cache",
    'page_cache' => "$site/pagecache", 'updates' => "$site/data/updates.txt", 'log' => "$site/data/log.txt"];
foreach (['config', 'datastore', 'ban_file', 'history', 'update_check'] as $name) {
    $resources[$name] = "$site/data/$name.php";
}
$settings = [
    'credentials' => ['login' => 'archives', 'salt' => 'sel', 'hash' => sha1('Classeur-bleu-48' . 'archives' . 'sel')],
    'general' => ['title' => 'Documentation interne', 'timezone' => 'Europe/Paris',
        'retrieve_description' => false, 'enable_async_metadata' => false],
    'privacy' => ['force_login' => true, 'hide_public_links' => true],
    'translation' => ['language' => 'fr'],
    'updates' => ['check_updates' => false],
    'thumbnails' => ['mode' => 'none'],
    'resource' => $resources,
];
file_put_contents("$site/data/config.json.php", '<?php /*' . json_encode($settings) . '*/ ?>');

$subjects = ['Accueil des visiteurs', 'Notes de frais', 'Télétravail', 'Achats courants', 'Plan de sécurité', 'Congés'];
$shelf = new Shaarli\Bookmark\BookmarkArray();
for ($id = 1; $id <= 34; $id++) {
    $bookmark = new Shaarli\Bookmark\Bookmark();
    $bookmark->setId($id);
    $bookmark->setCreated(new DateTime("2024-01-01 09:00 +$id days"));
    $bookmark->setShortUrl(link_small_hash($bookmark->getCreated(), $id));
    $bookmark->setUrl("https://docs.example/fiche/$id");
    $bookmark->setTitle("DOC-$id " . $subjects[$id % 6]);
    $bookmark->setDescription($id == 33 ? 'Remplace DOC-77, qui a été supprimé.' : 'Résumé à rédiger.');
    $bookmark->setTags($id > 31 ? ['achats', 'achats-it', 'juridique', 'qualité', 'rh'] : ['à-classer']);
    $bookmark->setPrivate($id % 5 == 0);
    $shelf[$id] = $bookmark;
}
$shelf->reorder();
file_put_contents($resources['datastore'], '<?php /* ' . base64_encode(gzdeflate(serialize($shelf))) . ' */ ?>');
copy($resources['datastore'], "$site/seed-datastore.php");
