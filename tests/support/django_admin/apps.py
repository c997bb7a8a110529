from django.apps import AppConfig


class Books(AppConfig):
    name = "support.django_admin"
    label = "books"
    default_auto_field = "django.db.models.AutoField"
