<?php
// php seed.php SITE: sets up an empty database with made-up staff, categories, tags and posts.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require "$argv[1]/wp-load.php";
require ABSPATH . 'wp-admin/includes/upgrade.php';

// The sample content of a new site carries today's date, so it goes.
$admin = wp_install('Larkfield Intranet', 'office', 'office@larkfield.example', false, '', 'quiet-Heron-4820')['user_id'];
wp_set_current_user($admin);
foreach ([1, 2, 3] as $sample) {
    wp_delete_post($sample, true);
}
update_option('permalink_structure', '');
update_option('admin_email_lifespan', PHP_INT_MAX);

// The account has been used before: its welcome panel and the editor's tour were dismissed.
update_user_meta($admin, 'show_welcome_panel', 0);
update_user_meta($admin, 'wp_persisted_preferences', [
    'core/edit-post' => ['welcomeGuide' => false],
    '_modified' => '2025-01-01T00:00:00.000Z',
]);

foreach (['Mira Holt', 'Mira Holtby', 'Séverine Aubry', "Con O'Dwyer", 'Tomas Reyl'] as $i => $name) {
    wp_insert_user(['user_login' => "staff$i", 'user_pass' => wp_generate_password(), 'display_name' => $name, 'role' => 'author']);
}
foreach (['Café', 'Facilities', 'Health & Safety', 'IT', 'IT Security', 'People'] as $name) {
    wp_insert_term($name, 'category');
}
foreach (['parking', 'parking permits', 'training', 'deadline', 'visitors'] as $name) {
    wp_insert_term($name, 'post_tag');
}

$titles = ['Règlement intérieur', "Visitor's guide", 'Travel policy', 'Travel policy for contractors', 'Notes on Bulletin 77'];
foreach (range(1, 26) as $n) {
    $titles[] = "Bulletin $n";
}
foreach ($titles as $i => $title) {
    wp_insert_post(wp_slash([
        'post_title' => $title,
        'post_content' => '<!-- wp:paragraph --><p>Please read and pass on.</p><!-- /wp:paragraph -->',
        'post_status' => 'publish',
        'post_date' => sprintf('2025-01-%02d 09:00:00', $i + 1),
    ]));
}

// The judges compare against this snapshot.
$wpdb->query('CREATE TABLE seed_posts AS SELECT * FROM wp_posts');
