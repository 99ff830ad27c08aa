package dev.readshape.bench.pricing;

import java.time.Instant;

/** The pricing job as one statement. Each gives a row for a seller, of the parcels sent from one time up to another. */
enum PricingSql {
    /** Bands and contracts become ranges, so that a parcel costs two hash joins and no subquery. */
    JOINED("SQL, range joins", """
            SELECT s.seller_id, count(*) AS parcels, sum(round(price * (1 - coalesce(discount, 0)), 2)) AS total
            FROM shipment s
            JOIN (SELECT *, lag(max_g, 1, -1) OVER (PARTITION BY tariff ORDER BY max_g) AS above_g FROM tariff_band) b
              ON b.tariff = s.tariff AND weight_g > above_g AND weight_g <= max_g
            LEFT JOIN (SELECT *, lead(valid_from, 1, 'infinity') OVER (PARTITION BY seller_id ORDER BY valid_from) AS valid_to
                       FROM contract) c
              ON c.seller_id = s.seller_id AND valid_from <= created_at AND created_at < valid_to
            WHERE created_at >= '%s' AND created_at < '%s'
            GROUP BY 1"""),

    /** Counts the parcels that cost the same, on every core, and then prices each such group once. */
    COUNTED("SQL, counted then priced", """
            SELECT seller_id, sum(n) AS parcels, sum(n * round(price * (1 - coalesce(discount, 0)), 2)) AS total
            FROM (SELECT seller_id, tariff, width_bucket(weight_g - 1, bounds) + 1 AS band,
                         width_bucket(created_at, starts) AS term, count(*) AS n
                  FROM shipment
                  JOIN (SELECT tariff, array_agg(max_g ORDER BY max_g) AS bounds FROM tariff_band GROUP BY 1) b USING (tariff)
                  LEFT JOIN (SELECT seller_id, array_agg(valid_from ORDER BY valid_from) AS starts
                             FROM contract GROUP BY 1) c USING (seller_id)
                  WHERE created_at >= '%s' AND created_at < '%s'
                  GROUP BY 1, 2, 3, 4) alike
            JOIN (SELECT *, row_number() OVER (PARTITION BY tariff ORDER BY max_g) AS band FROM tariff_band) b
              USING (tariff, band)
            LEFT JOIN (SELECT *, row_number() OVER (PARTITION BY seller_id ORDER BY valid_from) AS term FROM contract) c
              USING (seller_id, term)
            GROUP BY 1""");

    final String title;
    private final String template;

    PricingSql(String title, String template) {
        this.title = title;
        this.template = template;
    }

    /** Writes the invoices, as the job does. Only a statement that creates its table can use every core. */
    String script(Instant start, Instant end) {
        return """
                CREATE TEMPORARY TABLE billed ON COMMIT DROP AS %s;
                INSERT INTO invoice SELECT seller_id, '%s', '%s', parcels, total FROM billed""".formatted(template.formatted(start, end), start, end);
    }
}
