function trendSection() {}
