<?php
// serve.sh sets JOB_DATA and JOB_PORT, so several servers can share one copy of WordPress.
define('DB_HOST', 'localhost:' . getenv('JOB_DATA') . '/db.sock');
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', 'http://127.0.0.1:' . getenv('JOB_PORT'));
define('WP_SITEURL', WP_HOME);
define('DISABLE_WP_CRON', true);
define('DISALLOW_FILE_MODS', true);
define('AUTOSAVE_INTERVAL', 86400); // A timed save would move the layout at an unpredictable turn.
$table_prefix = 'wp_';

defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
